# O que as listas e as pré-visualizações dizem de uma venda, e a pesquisa.

column-sold = O que foi vendido
column-rate = Taxa
glance-no-description = Sem descrição
glance-other-lines = { $count ->
    [one] (+1 linha)
   *[other] (+{ $count } linhas)
    }
glance-no-country = País desconhecido
glance-with-nif = com NIF
glance-tax-id-to-check = NIF por confirmar
glance-buyer-portugal = consumidor final
glance-buyer-eu_consumer = particular da UE
glance-buyer-eu_business = empresa da UE
glance-buyer-other_consumer = particular de fora da UE
glance-buyer-other_business = empresa de fora da UE
glance-no-name = Sem nome
glance-awaited = Ainda a ler…
glance-unavailable = Não foi possível ler agora
glance-paid-differs = Total de { $total }; pago na Stripe { $paid }
group-tick-all = Selecionar tudo
group-tick-none = Limpar a seleção
group-unlisted = { $count ->
    [one] Aplicar também ao caso que não está listado
   *[other] Aplicar também aos { $count } casos que não estão listados
    }
group-mixed = Estas vendas diferem no que foi vendido ou em quem comprou, pelo que nenhuma está selecionada. Selecione as que levam o mesmo IVA.
refusal-products_differ = As vendas selecionadas são de produtos diferentes. Selecione as de um só produto, ou aplique o IVA só a estas vendas.
preview-due = Vencimento
preview-corrects = Corrige
preview-others = As outras vendas
preview-others-cut = E mais { $count }.
sale-open-pdf = PDF da { $number }
sale-printed-buyer = Tal como o programa de faturação o tem no documento.
search-field = Nome, NIF, e-mail ou número
search-submit = Procurar
search-expired = Essa pesquisa foi feita noutra sessão. Escreva-a de novo.
search-in-subscriptions = Procurar o mesmo nas subscrições
companies-search = Nome ou NIF
companies-none-found = Nenhuma empresa tem esse nome ou NIF.
subscriptions-standing-chased = Com pagamento em falta
subscriptions-standing-running = Em curso
subscriptions-standing-ended = Terminadas
sale-held = Está à espera.
column-base = Base
