audit-rules_adapted = Adaptou as regras de IVA a uma mudança de regime
coverage-everyone = Seja quem for o cliente
coverage-buyer-portugal = Portugal ou país desconhecido
coverage-buyer-eu_consumer = Particulares da UE
coverage-buyer-eu_business = Empresas da UE
coverage-buyer-other_consumer = Particulares de fora da UE
coverage-buyer-other_business = Empresas de fora da UE
coverage-from = desde { $day }
coverage-until = até { $day }
coverage-between = de { $from } a { $until }
coverage-days-about = Os dois dias estão incluídos, e conta a data da operação. O que já está guardado mantém-se nos restantes dias.
field-rule-from = Desde (opcional)
field-rule-until = Até (opcional)
field-rule-buyers = Só para estes clientes (opcional)
field-rule-buyers-hint = Sem nenhum assinalado, abrange todos. Uma empresa estrangeira é um cliente com número fiscal estrangeiro.
field-standing-buyers = Clientes abrangidos
field-standing-buyers-hint = Assinale os cinco se valer seja quem for o cliente, como no alojamento. Uma empresa estrangeira é um cliente com número fiscal estrangeiro.
field-document-date = Data do documento
field-document-date-hint = Sempre que não for o dia da operação, o documento indica esse dia. Em qualquer caso, o IVA pertence ao período da operação.
dated-on-payment = O dia do pagamento, enquanto o prazo e a série o permitirem
dated-on-issue = Sempre o dia da emissão
regime-rules-title = As regras e a mudança de regime
regime-rules-about = A partir de { $day }, a empresa está { $regime ->
    [art53] isenta pelo art. 53.º
    [art9] isenta pelo art. 9.º
   *[normal] no regime normal
    }. Indique como fica cada caso. As vendas anteriores mantêm as regras que tinham.
regime-rules-stripe = { $regime ->
    [normal] Se for a Stripe a cobrar o IVA a partir desse dia, ative-o na Stripe. Caso contrário, escolha o IVA que os preços incluem.
   *[exempt] A partir desse dia, a Stripe deve deixar de cobrar IVA português nas vendas isentas.
    }
regime-rules-default = Sem dados de IVA: a isenção por omissão
regime-rules-stops = As vendas vão parar
regime-rules-charged = É a Stripe que cobra este IVA, pelo que só se muda na Stripe. A regra fica para as vendas anteriores.
regime-rules-choice = Novo tratamento
regime-rules-choice-from = A partir de { $day }
regime-rules-keep = Deixar como está
regime-rules-end = Nada: as vendas ficam em revisão
regime-rules-leave = Não alterar nada
regime-rules-none = Nenhuma regra, instrução ou isenção por omissão é afetada.
regime-rules-unstated = A empresa não indicou o regime de IVA para esse dia.
regime-rules-unsettled = Algumas destas definições contrariam o regime da empresa a partir de { $day }, e as suas vendas param.
regime-rules-open = Rever as regras
fix-regime-title = Acertar as regras com o regime
fix-regime-about = Se o erro estiver no regime ou na sua data, corrija-o na configuração.
fix-regime-setup = Abrir a configuração
fix-buyers = Se ficar guardado, abrange
fix-buyers-hint = Uma isenção guardada para todas as vendas a Portugal passa a ser a isenção por omissão, que abrange também particulares no estrangeiro.
fix-goods-left-title = Os bens saíram de Portugal
fix-goods-left-about = Só se a empresa tiver prova do transporte, por exemplo quando a morada é a de um transitário.
fix-whoever-title = A taxa vale seja quem for o cliente
fix-whoever-about = Como no alojamento, nas refeições ou nos bilhetes, tributados onde são prestados.
fix-whoever-keep = Alargar a instrução permanente a qualquer cliente, também do estrangeiro
refusal-days_reversed = O último dia, { $until }, é anterior ao primeiro, { $from }.
refusal-buyer_kind_unknown = «{ $value }» não é um tipo de cliente. Use portugal, eu_consumer, eu_business, other_consumer ou other_business.
refusal-buyers_unchosen = Escolha pelo menos um tipo de cliente.
refusal-buyers_with_rate = Só uma isenção pode depender do cliente. Desmarque todos: a taxa é a que a Stripe cobrou.
refusal-instructed_rates_differ = { $product ->
    [all] As instruções permanentes para todos os produtos
   *[one] As instruções permanentes para { $product }
    } dariam duas taxas diferentes no mesmo dia. A taxa nunca é escolhida pela morada do cliente: dê-lhes a mesma taxa ou datas distintas, ou ponha a Stripe a cobrar o IVA.
refusal-instructions_contradict = { $product ->
    [all] Duas instruções permanentes para todos os produtos
   *[one] Duas instruções permanentes para { $product }
    } abrangeriam os mesmos clientes no mesmo dia, com resultados diferentes. Remova uma, ou dê-lhes clientes ou datas distintos.
refusal-regime_contradicted = Isso contraria o regime da empresa nesses dias. O M10 é só para o art. 53.º, no qual não se liquida IVA português.
reason-regime_conflict-title = Contraria o regime de IVA
reason-regime_conflict = { $regime ->
    [art53] Levaria IVA português, e a empresa está isenta pelo art. 53.º desde { $since }.
   *[other] Sairia isenta com M10, e desde { $since } a empresa não está no art. 53.º.
    } { $source ->
    [stripe] Foi a Stripe que cobrou esse IVA.
    [rule] Isso vem de uma regra de IVA.
    [default] Isso vem de uma instrução permanente ou da isenção por omissão.
   *[person] Foi uma pessoa que o indicou para esta venda.
    }
reason-regime_conflict-advice = Acerte as regras e a Stripe com o regime, ou indique o que estas vendas devem levar.
reason-destination_differs-title = Destino não condiz com o IVA
reason-destination_differs = { $region ->
    [none] A isenção { $exemption } é para bens que saem de Portugal, e a morada de entrega é em Portugal.
    [PT-MA] O cliente é uma empresa com código postal da Madeira, e a taxa que uma pessoa indicou é de outra região.
    [PT-AC] O cliente é uma empresa com código postal dos Açores, e a taxa que uma pessoa indicou é de outra região.
   *[PT] O cliente é uma empresa com código postal do Continente, e a taxa que uma pessoa indicou é de outra região.
    }
reason-destination_differs-advice = Verifique onde a venda é tributada. Depois altere o IVA, ou confirme que está certo.
