# O enquadramento em IVA de uma empresa, e os seus limites.

step-vat = Enquadramento em IVA
step-vat-about = O NIF, o regime de IVA e o que a empresa vende. Nunca escolhem a taxa: param a fatura que os contradiga.
audit-vat_profile_changed = Alterou o enquadramento em IVA
audit-other_turnover_changed = Alterou o volume de negócios feito por fora
audit-product_profile_changed = Alterou o tipo ou o artigo de um produto

profile-nif = NIF da empresa
profile-save-nif = Guardar o NIF
profile-since = { $regime }, desde { $day }
profile-change = Registar uma alteração
profile-change-about = As vendas anteriores mantêm o enquadramento que tinham. Para corrigir um registo acima, indique a data dele.
profile-regime = Regime de IVA
profile-regime-normal = Regime normal
profile-regime-art53 = Isenção do art. 53.º (pequenas empresas)
profile-regime-art9 = Isenção do art. 9.º (saúde, ensino e outras)
profile-from = Em vigor desde
profile-from-hint = Como na declaração de início ou de alterações de atividade.
profile-period = Declaração periódica
profile-period-monthly = Mensal
profile-period-quarterly = Trimestral
profile-region = Sede
profile-region-PT = Continente
profile-region-PT-MA = Madeira
profile-region-PT-AC = Açores
profile-supplies = O que mais vende
profile-supplies-hint = Os bens e os serviços eletrónicos vendidos a particulares de outros países da UE contam para os 10 000 € das vendas à distância.
profile-supplies-services = Serviços, como consultoria, aulas ao vivo ou alojamento
profile-supplies-digital = Serviços eletrónicos, como software, cursos gravados ou e-books
profile-supplies-goods = Bens
profile-kind-services = Serviços
profile-kind-digital = Serviços eletrónicos
profile-kind-goods = Bens
profile-oss = Está registada no Balcão Único (OSS)
profile-in-oss = OSS
profile-save = Guardar o enquadramento
profile-replaces = Substitui «{ $regime }», que está registado desde { $day }.
profile-unstated-before = A empresa ficaria sem regime antes de { $day }, e as vendas de hoje não seriam conferidas com nenhum. Indique o dia em que começou o regime atual.
profile-contradicts-exempt = { $count ->
    [one] 1 venda posterior já tem documento com M10
   *[other] { $count } vendas posteriores já têm documento com M10
}, o que este regime não permite. Confirme a data. Se estiver certa, a correção faz-se no programa de faturação.
profile-contradicts-taxed = { $count ->
    [one] 1 venda posterior já tem documento com IVA português
   *[other] { $count } vendas posteriores já têm documento com IVA português
}, o que o art. 53.º não permite. Confirme a data. Se estiver certa, a correção faz-se no programa de faturação.
profile-leaves-waiting = Há vendas acima do limite do art. 53.º à espera desde { $day }. As anteriores ao novo regime continuam à espera, pelo que este começa normalmente nesse dia.
profile-turnover = Volume de negócios feito por fora
profile-turnover-about = O que o Faturista não emitiu nem associou, incluindo as vendas anteriores à data de início. Em euros, sem IVA e líquido de notas de crédito.
profile-domestic = Em território nacional
profile-eu-consumers = Vendas à distância na UE
profile-save-turnover = Guardar o volume de negócios
profile-products = Produtos diferentes dos restantes
profile-products-about = Para um produto de outro tipo, ou com artigo próprio no programa de faturação.
profile-product = Produto
profile-product-kind = Tipo
profile-as-company = O da empresa
profile-item = Código do artigo no programa de faturação
profile-item-hint = Opcional. No TOConline, o artigo tem de existir. O InvoiceXpress substitui a descrição, o preço e a taxa do artigo pelos de cada venda.
profile-item-named = Artigo { $code }
profile-save-product = Guardar o produto

refusal-own_nif_invalid = Não é um NIF português válido. Confira os nove algarismos.
refusal-buyer_is_seller = Esse é o NIF da própria empresa. Indique o do cliente.
refusal-listed_twice = «{ $list }» tem dois registos para { $value }. Deixe só um.
refusal-turnover_invalid = O volume de negócios feito por fora em { $year } é negativo ou demasiado alto.
refusal-item_code_invalid = O código de um artigo é uma só linha, até { $limit } caracteres.
refusal-provider_nif_differs = A conta de faturação pertence ao NIF { $theirs }, e o da empresa é { $own }. Corrija o NIF, ou ligue a conta da própria empresa.
problem-provider_nif_differs-title = A conta de faturação tem outro NIF
problem-provider_nif_differs-advice = As faturas sairiam em nome de outro contribuinte, pelo que nada é emitido. Na configuração, corrija o NIF da empresa ou ligue a conta dela.

finding-vat_profile_missing-title = Enquadramento em IVA por preencher
finding-vat_profile_missing = A empresa ainda não tem o NIF e o regime de IVA indicados.
finding-vat_profile_missing-advice = Continua a emitir. Até lá, as vendas com M10 ficam sujeitas ao limite do art. 53.º, e todas as vendas a particulares de outros países da UE contam como vendas à distância.
finding-threshold_near-title = Perto de um limite de IVA
finding-threshold_near = { $threshold ->
    [art53] O volume de negócios de { $year } chegou a 80% dos 15 000 € do art. 53.º.
   *[distance] As vendas à distância de { $year } chegaram a 80% do limite de 10 000 €.
}
finding-threshold_near-advice = Confirme que o volume de negócios feito por fora está atualizado e avise o cliente.
finding-threshold_passed-title = Limite de IVA ultrapassado
finding-threshold_passed = { $threshold ->
    [art53] { $level ->
        [ends_with_year] O volume de negócios de { $year } passou os 15 000 €, pelo que a isenção do art. 53.º termina no fim desse ano. A declaração de alterações entrega-se à AT até { $by }.
       *[crossed] As vendas de { $year } passaram os 18 750 €, pelo que a isenção do art. 53.º termina de imediato. A declaração de alterações entrega-se à AT { $by ->
            [unknown] nos 15 dias úteis seguintes à venda que passou o limite.
           *[known] até { $by }.
        }
    }
   *[distance] As vendas à distância de { $year } passaram os 10 000 €. Desde a venda que passou o limite, e durante o ano seguinte, levam o IVA do país do cliente.
}
finding-threshold_passed-advice = No art. 53.º, entregue a declaração de alterações. Nas vendas à distância, faça o registo no OSS. Depois, registe o novo enquadramento.

reason-threshold_crossed-title = Acima de um limite de IVA
reason-threshold_crossed = { $threshold ->
    [art53] { $ended ->
        [true] O volume de negócios de { $year } ficou acima de 15 000 €, pelo que a isenção do art. 53.º já não se aplica.
       *[false] Esta venda, ou uma anterior que está à espera, leva o volume de negócios de { $year } acima de 18 750 €, pelo que não pode ser isenta pelo art. 53.º.
    }
   *[distance] { $ended ->
        [true] As vendas à distância de { $year } ficaram acima de 10 000 €, pelo que esta venda é tributada no país do cliente.
       *[false] Esta venda, ou uma anterior que está à espera, leva as vendas à distância de { $year } acima de 10 000 €, pelo que é tributada no país do cliente.
    }
}
reason-threshold_crossed-advice = Atualize o enquadramento da empresa e o IVA a aplicar, ou registe porque é que a venda não conta.
fix-position-title = Atualizar o enquadramento
fix-position-about = { $threshold ->
    [art53] Registe o novo regime desde o dia da primeira venda à espera, e escolha o IVA a aplicar. Ou corrija o volume de negócios feito por fora, e tente de novo estas vendas.
   *[distance] Se o que a empresa vende ou o volume de negócios feito por fora estiver errado, corrija-o e tente de novo estas vendas. Caso contrário, edite as linhas de cada venda para aplicar o IVA do país do cliente, e ponha a Stripe a cobrá-lo daqui em diante.
}
fix-uncounted-title = Não conta para o limite
fix-uncounted = Motivo
fix-uncounted-hint = Por exemplo, a venda de um ativo fixo. É emitida como previsto e fica fora dos totais.
sale-uncounted = Fora dos limites de IVA

limit-art53-title = Limite do art. 53.º em { $year }
limit-distance-title = Vendas à distância na UE em { $year }
limit-at-least = Pelo menos { $total }
limit-of = de { $limit }
limit-exempt = Isento pelo art. 53.º
limit-taxed = Com IVA português
limit-elsewhere = Feito por fora
limit-not-counted = Outras vendas, que não contam
limit-last-year = Total de { $year }
limit-floor = Sem IVA, líquido de notas de crédito e com os rascunhos. O Faturista só conhece os seus documentos e o volume de negócios indicado para a empresa.
limit-catching-up = As vendas anteriores à atualização ainda estão a ser contadas.
